"""The rules that the messages name are rules of the catalog."""

from ledgergate.report import checklist, gates
from ledgergate.rules.catalog import RULES


def test_each_rule_of_a_session_has_its_row_in_status():
    in_rows = {rule for _, rules in checklist._ROWS.values() for rule in rules.split()}
    assert in_rows == {rule for rule in RULES if not rule.startswith("session-")}


def test_the_advice_of_the_gates_is_for_rules_that_exist():
    assert set(RULES) >= gates._UNFINISHED | gates._UNRECORDED


def test_each_explanation_fits_a_description_in_code_scanning():
    assert max(len(rule.explanation) for rule in RULES.values()) <= 1024
