// The error's message is the status, if the server answered.
function sayContactIsLost(error) {
  const reasons = { 401: "You are signed out. Reload to sign in.", 503: "The server cannot reach its store." };
  const reason = reasons[error.message] ?? "Contact with the server is lost.";
  const notice = document.getElementById("contact");
  Object.assign(notice, { hidden: false, textContent: `${reason} What you see may be out of date; trying again.` });
}
