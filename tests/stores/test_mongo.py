"""What only the MongoDB back end does."""

from pymongo import MongoClient

from pipelines.db.contract import AllOf, Delete
from pipelines.db.tables import Note, PageTerms
from pipelines.stores.opening import open_store

GROUP_BYTES = (
    "internalQuerySlotBasedExecutionHashAggApproxMemoryUseInBytesBeforeSpill",
    "internalDocumentSourceGroupMaxMemoryBytes",
)


def test_terms_that_are_written_anew_are_indexed_by_the_first_search(mongo_url):
    with open_store(mongo_url, create=True) as store, MongoClient(mongo_url) as client:
        indexes = client.get_default_database()[PageTerms.TABLE].index_information
        for _ in range(2):
            store.write([Delete(PageTerms, {}), PageTerms("k", "", 1, ("tea",), (1,), (1,))])
            assert "terms_1" not in indexes()
            assert store.count(PageTerms, {"terms": AllOf(("tea",))}) == 1
            assert "terms_1" in indexes()


def test_a_tally_may_outgrow_the_servers_memory(mongo_url):
    with open_store(mongo_url, create=True) as store, MongoClient(mongo_url) as client:
        store.write(Note(f"note {number}", f"value {number}") for number in range(3000))
        before = {name: client.admin.command("setParameter", **{name: 1000})["was"] for name in GROUP_BYTES}
        try:
            assert store.tally(Note, {}, ("value",))["value 7",] == 1
        finally:
            client.admin.command("setParameter", **before)
