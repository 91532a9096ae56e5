"""What Unicode's CLDR says of a language: its plural categories, and how it writes numbers and lists."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypedDict

from fstmorph.runtime.errors import NOWHERE, InputError, Place, shorten
from fstmorph.runtime.patterns import lazy_pattern

if TYPE_CHECKING:
    from babel import Locale
    from babel.plural import PluralRule

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# A count is shown to the scorer as the first of these that is of its category, so that all counts of one are alike.
WHOLE_SAMPLES = ("3", "1", "5", "2", "0", "11", "21", "100", "1000000")
FRACTION_SAMPLES = ("1.5", "2.5", "0.5", "1.0", "1.1", "2.2")
LONGEST_NUMERAL = 40  # in characters; anything longer is a code
CACHED_NUMERALS = 4096  # a bound on memory
TREEBANK_FOLDER = lazy_pattern(r"UD_(?P<name>[^-]+)(?:-.*)?")  # as in `UD_Brazilian_Portuguese-Bosque`
TREEBANK_FILE = lazy_pattern(r"(?P<code>[a-z]{2,3})(?:_[a-z0-9]+)?-ud-.*|(?P<short>[a-z]{2,3})_[a-z0-9]+")


class Customs(TypedDict):
    """What most messages need of CLDR. A model saves it, since Babel takes long to load a locale."""

    plural_rules: Mapping[str, str]  # by category
    decimal_sign: str
    group_sign: str
    conjunction: str  # the word that joins a list of two


class Language:
    """A language by its code, such as `en` or `pt_PT`. Babel is loaded when it is first asked something."""

    def __init__(self, code: str, saved_customs: Customs | None = None) -> None:
        self.code = code
        self._saved_customs = saved_customs
        self.number_in = lru_cache(CACHED_NUMERALS)(self._number_in)

    @cached_property
    def _locale(self) -> "Locale":
        from babel import Locale

        return Locale.parse(self.code)

    @cached_property
    def customs(self) -> Customs:
        if self._saved_customs:
            return self._saved_customs
        symbols = self._locale.number_symbols["latn"]
        return Customs(
            plural_rules=self._locale.plural_form.rules,
            decimal_sign=symbols["decimal"],
            group_sign=symbols["group"],
            conjunction=self.joined(["", ""]).strip(),
        )

    @cached_property
    def _plural_rule(self) -> "PluralRule":
        from babel.plural import PluralRule

        return PluralRule(self.customs["plural_rules"])

    def category(self, number: Decimal) -> str:
        """Return the plural category of a number as it is written. In English, 1 is `one` and 1.0 is `other`."""
        return self._plural_rule(abs(number))

    @cached_property
    def categories(self) -> set[str]:
        return {*self.customs["plural_rules"], "other"}

    def sample_like(self, number: Decimal) -> str:
        """Return a small, usual number of the same category, as the language writes it."""
        is_whole = number.as_tuple().exponent == 0
        return self._samples.get((self.category(number), is_whole)) or self.written(number)

    @cached_property
    def _samples(self) -> dict[tuple[str, bool], str]:
        samples = reversed([Decimal(text) for text in (*WHOLE_SAMPLES, *FRACTION_SAMPLES)])
        return {(self.category(number), number.as_tuple().exponent == 0): self.written(number) for number in samples}

    def written(self, number: Decimal) -> str:
        """Return a number with the language's decimal sign. Digits aren't grouped, as it may be a year or an ID."""
        return format(number, "f").replace(".", self._decimal_sign)

    def _number_in(self, text: str) -> Decimal | None:
        """Return the number that a text spells in digits, such as `1,000` or `-2.5`, or None."""
        numeral = self._numeral.fullmatch(text) if len(text) <= LONGEST_NUMERAL else None
        if not numeral:
            return None
        whole = "".join(filter(str.isdecimal, numeral["whole"]))
        return Decimal(f"{whole}.{numeral['fraction']}" if numeral["fraction"] else whole)

    @cached_property
    def _numeral(self) -> re.Pattern[str]:
        """A point is a decimal sign too, as programs write it, wherever it can't be the language's group sign."""
        group = r"\s" if self.groups_by_spaces else re.escape(self.customs["group_sign"])
        whole = rf"\d{{1,3}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+"
        return re.compile(rf"[-+−]?(?P<whole>{whole})(?:[.{re.escape(self._decimal_sign)}](?P<fraction>\d+))?")

    @property
    def _decimal_sign(self) -> str:
        return self.customs["decimal_sign"]

    @property
    def groups_by_spaces(self) -> bool:
        """Whether a thousand is written `1 000`."""
        return self.customs["group_sign"].isspace()

    def joined(self, items: Sequence[str]) -> str:
        """Return a list as the language writes it: `Ann, Bo, and Cy`."""
        from babel.lists import format_list

        return format_list(list(items), locale=self._locale)

    @property
    def conjunction(self) -> str:
        return self.customs["conjunction"]


def checked_code(code: str, place: Place = NOWHERE) -> str:
    """Return a language's code as CLDR spells it, or raise an `InputError` if CLDR has no such language."""
    if known := _known_code(code.strip().replace("-", "_")) or _code_of_name(code):
        return known
    raise InputError(f"CLDR has no language {shorten(code)}. Give a code such as en, ru or pt-PT.", place)


def code_of_treebank(names: Sequence[str]) -> str | None:
    """Return the language that the first such name gives: `UD_English-EWT`, `en_ewt-ud-train` or `en_ewt`."""
    for name in names:
        if (folder := TREEBANK_FOLDER.fullmatch(name)) and (code := _code_of_name(folder["name"])):
            return code
        if (file := TREEBANK_FILE.fullmatch(name)) and (code := _known_code(file["code"] or file["short"])):
            return code
    return None


def _known_code(code: str) -> str | None:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(code))
    except (ValueError, UnknownLocaleError):
        return None


def _code_of_name(name: str) -> str | None:
    """Return the code of a language that is named in English, as Universal Dependencies names them."""
    from babel import Locale

    wanted = name.replace("_", " ").strip().casefold()
    codes = (code for code, known_name in Locale("en").languages.items() if known_name.casefold() == wanted)
    return next(filter(None, map(_known_code, codes)), None)
