"""The words that follow a change although they don't agree in the narrow sense.

Those are verbs that are joined to one whose tense changes, the predicate noun of a subject, and the pronouns that
plainly refer to a word. All go by the sentence's tree.
"""

from collections.abc import Sequence

from fstmorph.messages.government.requirement import controlling_features
from fstmorph.messages.government.tagged import NOUNS
from fstmorph.messages.rules import Rules
from fstmorph.morphology.tag_kinds import is_personal
from fstmorph.text.features import POS, conflict, features_of, has_value
from fstmorph.text.sentence import ROOT, Word


class ParsedSentence:
    """Words with their tags and their tree."""

    def __init__(self, words: Sequence[Word], rules: Rules) -> None:
        self._words = words
        self._rules = rules
        self._heads = [ROOT if word.head is None else word.head for word in words]

    def _children(self, position: int, *relations: str) -> list[int]:
        heads = enumerate(self._heads)
        return [at for at, head in heads if head == position and self._words[at].relation.startswith(relations)]

    def _is_a(self, position: int, *parts_of_speech: str) -> bool:
        return has_value(self._words[position].tag, POS, *parts_of_speech)

    # Tense.

    def finite_verb(self, position: int) -> int | None:
        """Return the verb that has the tense of this word's clause: its first finite auxiliary, or the word itself."""
        verbs = (*self._children(position, "aux", "cop"), position)
        return next((at for at in verbs if has_value(self._words[at].tag, "verbform", "fin")), None)

    def verbs_of_same_tense(self, verb: int, is_to_be_past: bool) -> list[int]:
        """Return the finite verbs of the clauses that are joined to this verb's, and of those that it reports."""
        clause = self._heads[verb] if self._words[verb].relation in ("aux", "cop") else verb
        if self._words[clause].relation == "conj":
            clause = self._heads[clause]
        relations = ("conj", "ccomp") if is_to_be_past and self._rules.backshifts else ("conj",)
        clauses = [clause]
        for known in clauses:
            clauses += [at for at in self._children(known, *relations) if not self._is_quoted(at)]
        tense = features_of(self._words[verb].tag).get("tense")
        verbs = [at for at in map(self.finite_verb, clauses) if at is not None and at != verb]
        has_same_tense = (at for at in verbs if not has_value(self._words[at].tag, "mood", "imp", "sub"))
        return [at for at in has_same_tense if tense in (None, features_of(self._words[at].tag).get("tense", tense))]

    def _is_quoted(self, clause: int) -> bool:
        """Tell whether a reported clause is direct speech, which keeps its tense."""
        marks = self._children(clause, "punct") + self._children(self._heads[clause], "punct")
        return self._words[clause].relation == "ccomp" and any(self._words[at].form in '"“”«»„' for at in marks)

    # Predicate nouns.

    def predicate_nouns(self, subject: int, needs_article: bool) -> list[int]:
        """Return the nouns that say what the subject is one of, as `admin` does in `This user is an admin`.

        Where a singular needs an article, one that has none is a mass, as in `The prize is money`.
        """
        predicate = self._heads[subject]
        if predicate == ROOT or self._words[subject].relation != "nsubj" or self._children(subject, "conj"):
            return []
        if not self._children(predicate, "cop"):
            return []
        nouns = []
        for noun in (predicate, *self._children(predicate, "conj")):
            tag = self._words[noun].tag
            determiners = [self._words[at].tag for at in self._children(noun, "det")]
            is_indefinite = all(has_value(determiner, "definite", "ind") for determiner in determiners)
            is_mass = needs_article and not determiners and not has_value(tag, "number", "plur")
            is_free = self._children(noun, "case", "nmod:poss", "nummod", "nsubj") in ([], [subject])
            has_same_number = features_of(tag).get("number") == features_of(self._words[subject].tag).get("number")
            if self._is_a(noun, "noun") and is_indefinite and is_free and has_same_number and not is_mass:
                nouns.append(noun)
        return nouns

    # Pronouns.

    def pronouns_for(self, target: int) -> list[int]:
        """Return the pronouns that can only refer to this word, or that belong to it as their clause's subject."""
        if not (self._is_a(target, *NOUNS) or is_personal(self._words[target].tag)):
            return []
        is_speaker = has_value(self._words[target].tag, "person", "1", "2")
        pronouns = []
        for position, word in enumerate(self._words):
            is_pronoun = is_personal(word.tag) and self._is_a(position, "pron") and word.relation != "expl"
            if position == target or not is_pronoun or not self._may_refer(position, target):
                continue
            rivals = [at for at in range(position) if at != target and self._is_rival(position, at)]
            is_bound = features_of(word.tag).keys() & {"poss", "reflex"} and self._subject_over(position) == target
            is_only_one = not rivals and self._suits(position, target)
            if is_speaker or (position > target and (is_bound or is_only_one)):
                pronouns.append(position)
        return pronouns

    def _may_refer(self, pronoun: int, other: int) -> bool:
        """Tell whether a pronoun's features and its place let it mean the other word."""
        own, others = (dict(controlling_features(features_of(self._words[at].tag))) for at in (pronoun, other))
        own.pop("case", None)
        if conflict(own, others) or (self.is_a_person(other) and "neut" in own.get("gender", ())):
            return False
        features = features_of(self._words[pronoun].tag)
        if "poss" in features or "3" not in own["person"]:
            return True
        is_its_subject = self._subject_over(pronoun) == other
        return is_its_subject == ("reflex" in features)  # `he hit him` is about two people

    def _is_rival(self, pronoun: int, other: int) -> bool:
        """Tell whether an earlier noun could be meant as well."""
        is_a_head = self._is_a(other, *NOUNS) and self._words[other].relation != "compound"
        return is_a_head and self._suits(pronoun, other) and self._may_refer(pronoun, other)

    def _suits(self, pronoun: int, other: int) -> bool:
        """Tell whether a word isn't a thing, if the pronoun is one for people."""
        is_for_a_person = self._rules.words.people and has_value(self._words[pronoun].tag, "gender", "masc", "fem")
        return not is_for_a_person or self.is_a_person(other) or not self._is_a(other, "noun")

    def is_a_person(self, position: int) -> bool:
        return self._words[position].lemma.lower() in self._rules.words.people

    def _subject_over(self, position: int) -> int | None:
        """Return the subject of the clause that a word is in, unless the word is that subject."""
        clause = self._heads[position]
        while clause != ROOT:
            if subjects := self._children(clause, "nsubj"):
                return subjects[0] if subjects[0] != position else None
            if has_value(self._words[clause].tag, "mood", "imp"):  # its subject is the reader, who isn't named
                return None
            clause = self._heads[clause]
        return None
