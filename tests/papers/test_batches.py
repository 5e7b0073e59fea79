from shipped import configured

from optscape.papers.nesterov.batches import megabytes, student_batches


def test_a_gpus_batches_hold_every_seed_once_and_shrink_for_wide_students():
    def config(device, **students):
        return configured(device=device, students=students).nesterov

    assert list(student_batches(config("cpu", seeds=2))) == ["0", "1"]
    assert list(student_batches(config("gpu", seeds=501))) == ["0-249", "250-499", "500"]
    wide = config("gpu", seeds=9, width=350)
    assert list(student_batches(wide).values()) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    assert megabytes(wide, 3) - megabytes(wide, 0) > 3 * 11 * 8 * 350**2 * 8 / 1e6  # Their checkpoints alone.
