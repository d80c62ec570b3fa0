"""What must be true of every game of Snake.

Read the tests in order. Each of the first five catches a kind of bug that those before it cannot.

    test_1_invariants.py   no random game reaches a broken state
    test_2_advance.py      one move is the right move, from any state at all
    test_3_timing.py       the snake keeps its pace, where random play never gets to
    test_4_controls.py     turns, pauses and restarts do what the player asked
    test_5_apples.py       apples turn up, and anywhere
    test_6_weak.py         true, plausible, and of little use
"""
