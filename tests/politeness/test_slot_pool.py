from crawler.frontier.slot_pool import SlotPool


def test_a_freed_seat_goes_to_the_most_senior_and_not_to_a_newcomer():
    slots = SlotPool(1)
    assert [slots.take("address", name, 200, seniority) for name, seniority in (("a", 1), ("c", 3), ("b", 2))] == [
        True, False, False,
    ]  # fmt: skip
    assert slots.leave("a") == ["b"]
    assert not slots.take("address", "newcomer", 200, 9)
    assert slots.take("address", "b", 200, 2)


def test_a_call_that_is_never_answered_strands_nobody():
    slots = SlotPool(1)
    for seniority, name in enumerate("abc"):
        slots.take("address", name, 200, seniority)
    assert (slots.leave("a"), slots.call_stranded()) == (["b"], ["c"])
    assert slots.take("address", "c", 200, 2)
