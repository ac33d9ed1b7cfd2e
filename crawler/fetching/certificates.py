"""Reading certificates, and finding the chain from one to a trusted root."""

import os
from collections.abc import Sequence
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from crawler.fetching.tls import authorities
from pipelines.net.urls import resolve

_MOST_IN_A_FILE = 10
_UNREADABLE = (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType)


def certificates_in(data: bytes) -> list[x509.Certificate]:
    """Authorities publish one certificate or a PKCS #7 bundle, each as DER or PEM."""
    for load in (
        lambda data: [x509.load_der_x509_certificate(data)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
        pkcs7.load_pem_pkcs7_certificates,
    ):
        with suppress(*_UNREADABLE, UnsupportedAlgorithm):
            return load(data)[:_MOST_IN_A_FILE]
    return []


def issuer_urls(certificate: x509.Certificate) -> list[str]:
    """Only plain HTTP, as in browsers: the way to one chain must not hang on another."""
    try:
        ways = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (*_UNREADABLE, x509.ExtensionNotFound):
        return []
    places = [way.access_location for way in ways if way.access_method == AuthorityInformationAccessOID.CA_ISSUERS]
    urls = [resolve(place.value) for place in places if isinstance(place, x509.UniformResourceIdentifier)]
    return [url for url in urls if url and url.startswith("http://")]


class Roots:
    def __init__(self) -> None:
        file, folders = authorities()
        self._store = crypto.X509Store()
        if file:
            self._store.load_locations(file)
        for folder in filter(None, (folders or "").split(os.pathsep)):
            self._store.load_locations(None, folder)

    def intermediates(self, leaf: x509.Certificate, untrusted: Sequence[x509.Certificate]) -> list[bytes]:
        """Those of `untrusted` by which the leaf is verified up to a root, as DER; none if it cannot be."""
        try:
            first, *others = map(crypto.X509.from_cryptography, (leaf, *untrusted))
            chain = crypto.X509StoreContext(self._store, first, others).get_verified_chain()
        except (crypto.X509StoreContextError, crypto.Error):
            return []
        return [each.to_cryptography().public_bytes(Encoding.DER) for each in chain[1:-1]]
