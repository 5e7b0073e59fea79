import pytest
from shipped import configured

from optscape import InputError


def changed(section, **changes):
    return configured(**{section: changes})


def test_numbers_that_arrive_as_text_are_coerced():
    students = changed("students", step_size="1e-3", epochs="1e4", seeds="6").students
    assert (students.step_size, students.epochs, students.seeds) == (0.001, 10000, 6)


@pytest.mark.parametrize(
    ("section", "changes", "message"),
    [
        ("students", {"epoch": 5}, "students: unknown key 'epoch'; the nearest valid one is 'epochs'"),
        ("student", {"epochs": 5}, "unknown key 'student'; the nearest valid one is 'students'"),
        ("students", {"epochs": 0}, "students.epochs: should be greater than or equal to 1, not 0"),
        ("students", {"epochs": 2.5}, "students.epochs: should be a valid integer"),
        ("students", {"seeds": True}, "students.seeds: should be a number"),
        ("students", {"teacher": 3}, "students.teacher: should be a mapping"),
        ("logistic", {"strength": "nan"}, "logistic.strength: should be"),
        ("logistic", {"counter": "epochs"}, "logistic.counter: .* nearest valid one is 'epoch'"),
        ("logistic", {"curvatures": [0, 0.0]}, "should not repeat"),
        ("manifold", {"steps": [5]}, "one entry for each"),
        ("style", {"palette": ["red"] * 6}, "style.palette.0"),
    ],
)
def test_bad_settings_are_named(section, changes, message):
    with pytest.raises(InputError, match=message):
        changed(section, **changes)
