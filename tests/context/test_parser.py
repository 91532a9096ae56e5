"""The dependency parser that `analyze` and `reinflect` use."""

from fstmorph import Sentence, Word
from fstmorph.text.sentence import ROOT


def tree_of(sentence):
    return [(word.head, word.relation) for word in sentence]


def test_raw_text_gets_a_tree(english):
    [sentence] = english.analyze("The cat saw two mice.")
    assert tree_of(sentence) == [(1, "det"), (2, "nsubj"), (ROOT, "root"), (4, "nummod"), (2, "obj"), (2, "punct")]


def test_no_tree_is_made_unless_it_is_wanted_and_the_text_is_raw(english):
    assert tree_of(english.analyze("Cats sleep", parse=False)[0]) == [(None, "")] * 2
    given = Sentence((Word("Cats", head=ROOT, relation="root"), Word("sleep", head=0, relation="mine")))
    analyzed, [of_text] = english.analyze([given, "Cats sleep"])
    assert tree_of(analyzed) == tree_of(given)
    assert tree_of(of_text) == [(1, "nsubj"), (ROOT, "root")]


def test_a_model_with_no_parser_gives_no_tree(grammars):
    assert tree_of(grammars("fi").analyze("katu")[0]) == [(None, "")]


def test_every_sentence_gets_one_root_that_all_its_words_reach_whatever_is_parsed_with_it(english):
    texts = ["Yes", "! ! ! ?", "of of the the and", "The dog that I saw in the park barked at us.", "so " * 300]
    together = [sentence for sentences in english.analyze(texts, by_line=True) for sentence in sentences]
    for sentence in together:
        assert [word.relation for word in sentence if word.head == ROOT] == ["root"]
        assert [word.relation for word in sentence].count("root") == 1
        for word in sentence:
            for _ in sentence:
                word = word if word.head == ROOT else sentence.words[word.head]
            assert word.head == ROOT
        assert tree_of(sentence) == english.parts.parser.parse(sentence.words)
