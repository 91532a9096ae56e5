"""The bundled model's agreement, with given words and between slots."""

from collections import Counter

import pytest


@pytest.mark.parametrize(
    ("template", "form"),
    [
        ("The key to the cabinets {be:Tense=Pres} lost.", "is"),
        ("The keys to the cabinet {be:Tense=Pres} lost.", "are"),
        ("The pilot who flew these planes {want:Tense=Pres} a rest.", "wants"),
        ("The nurses that the doctor thanked {have:Tense=Pres} left.", "have"),
        ("Alice and Bob {be:Tense=Pres} here.", "are"),
        ("Anna, Omar, Lee, and Kim {be:Tense=Pres} late.", "are"),
        ("Alice {like:Tense=Pres} your post.", "likes"),
        ("The stimuli {be:Tense=Pres} weak.", "are"),  # only the grammar knows that this is a plural
        ("You have 1 {message}.", "message"),
        ("You have 3 {message}.", "messages"),
    ],
)
def test_a_slot_agrees_with_the_right_word(english, template, form):
    assert english.lattice(template).best().slots[0].form == form


def test_distant_slots_agree_in_every_kind_of_answer(english):
    lattice = english.lattice("The {child} in the park {be:Tense=Pres} happy.")
    conflicts = {("child", "are"), ("children", "is")}

    def forms_of(answer):
        return tuple(slot.form for slot in answer.slots)

    assert {forms_of(answer) for answer in lattice.nbest(2)} == {("child", "is"), ("children", "are")}
    assert sum(lattice.probability(f"The {noun} in the park {verb} happy.") for noun, verb in conflicts) < 0.03
    drawn = Counter(map(forms_of, lattice.sample(1000, seed=0)))
    assert sum(drawn[pair] for pair in conflicts) < 30
    assert lattice.require(1, form="child").form_probabilities()[5].get("are", 0) < 0.05
