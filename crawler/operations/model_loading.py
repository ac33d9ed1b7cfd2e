"""Loading a model file into a store, whose pages may have been analysed in another way."""

from scrapy.settings import Settings

from crawler.components.settings_checks import check_pipelines_load
from crawler.operations.labelling import describe
from crawler.operations.rebuilding import rebuild_pages
from crawler.reporting import say
from crawler.state.lease import leased
from pipelines.db.contract import Store
from pipelines.db.models import ModelCard
from pipelines.db.tables import PageVector
from pipelines.labels.categories import stored_categories
from pipelines.portable_model import PortableModel
from pipelines.remembered import ANALYSIS
from pipelines.workers.parallel import Spread


def load_into(store: Store, portable: PortableModel, settings: Settings, spread: Spread | None) -> ModelCard:
    # A running crawl would go on with the old settings, and train over the new model.
    with leased(store.location):
        if ANALYSIS.read(store) != portable.model.analysis and store.has(PageVector, {}):
            say("The model has another tokenizer or other tag weights, which are now the store's too.")
            check_pipelines_load(settings)
            rebuild_pages(store, portable.analysis_settings, spread, settings)
        if stored_categories(store) not in ([], portable.tree):
            say("The model's tree replaces the one that the store had.")
        card = portable.install(store)
    say(f"Loaded {describe(card)}. It stays until you run `shiwake train`.")
    return card
