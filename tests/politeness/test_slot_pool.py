from crawler.frontier.slot_pool import SlotPool


def test_a_freed_seat_goes_to_the_most_senior_and_not_to_a_newcomer():
    seats = SlotPool(1)
    assert [seats.take("address", name, 200, seniority) for name, seniority in (("a", 1), ("c", 3), ("b", 2))] == [
        True, False, False,
    ]  # fmt: skip
    assert seats.leave("a") == ["b"]
    assert not seats.take("address", "newcomer", 200, 9)
    assert seats.take("address", "b", 200, 2)


def test_a_call_that_is_never_answered_strands_nobody():
    seats = SlotPool(1)
    for seniority, name in enumerate("abc"):
        seats.take("address", name, 200, seniority)
    assert (seats.leave("a"), seats.call_stranded()) == (["b"], ["c"])
    assert seats.take("address", "c", 200, 2)
