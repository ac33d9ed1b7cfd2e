"""Builds the classifiers' `Policy` from the settings."""

from classifiers.errors import ShiwakeError
from classifiers.policy import Policy
from classifiers.registry import find_classifier, read_options
from pipelines.formats.url_rules import read_url_rules
from pipelines.options import Options


def policy_of(options: Options) -> Policy:
    if len(options.link_weights) != 2:
        raise ShiwakeError("SHIWAKE_LINK_WEIGHTS takes two numbers, for one and two links away, such as 1,0.5")
    return Policy(
        linked_weight=options.link_weights[0],
        further_weight=options.link_weights[1],
        min_precision=options.min_precision,
        none_of_these=options.none_of_these,
        url_rules=read_url_rules(options.url_rules) if options.url_rules else (),
    )


def check_training_settings(options: Options) -> None:
    read_options(find_classifier(options.classifier), options.classifier_options)
    policy_of(options)
