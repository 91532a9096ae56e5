"""A Jinja extension: a block whose slots are filled, and a filter for templates that are strings.

    {% inflect %}{{ user }} sent {{ n }} {file}.{% endinflect %}
    {{ "{$n} {file}" | inflect(n=3) }}

Whatever an expression gives is a value, so it is never read as a slot, and autoescaping escapes it as usual.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from jinja2 import Environment, Undefined, nodes, pass_eval_context
from jinja2.ext import Extension
from jinja2.parser import Parser
from markupsafe import Markup, escape

from fstmorph.messages.values import Value, is_missing
from fstmorph.pipeline.model import Model, load
from fstmorph.pipeline.template import Template
from fstmorph.text.corpus.text import VALUE

CACHED_TEMPLATES = 1024  # a bound on memory
VALUES = "_fstmorph_values"  # the variable in which a block collects the values of its expressions
ALLOWED_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)  # any other would write text that isn't seen


class InflectExtension(Extension):
    """Adds `{% inflect %}` and the filter `inflect`.

    The environment's `fstmorph_model` is a `Model`, or None for the bundled one. Its `fstmorph_strict` makes a guess
    or an open choice an error.
    """

    tags = {"inflect"}  # noqa: RUF012 (as Jinja declares it)

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        environment.extend(fstmorph_model=None, fstmorph_strict=False)
        environment.filters["inflect"] = self._filter
        self._template = lru_cache(CACHED_TEMPLATES)(lambda model, text, strict: model.template(text, strict=strict))

    @cached_property
    def _bundled(self) -> Model:
        return load()

    def parse(self, parser: Parser) -> nodes.Node:
        """Compile a block. Each expression in it writes `{$name}`, and keeps its value under that name."""
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endinflect",), drop_needle=True)
        block = nodes.Scope(body)
        for statement in block.find_all(nodes.Stmt):
            if not isinstance(statement, ALLOWED_STATEMENTS):
                parser.fail("an inflect block may hold only text, expressions, if, for and set", statement.lineno)
        for output in list(block.find_all(nodes.Output)):
            output.nodes = [part for node in output.nodes for part in self._with_values(node)]
        rendering = self.call_method("_render_block", [nodes.Name(VALUES, "load")])
        call = nodes.CallBlock(rendering, [], [], body)
        return nodes.With([nodes.Name(VALUES, "store")], [nodes.Dict([])], [call]).set_lineno(line)

    def _with_values(self, node: nodes.Expr) -> Iterator[nodes.Expr]:
        """Yield what writes one part of a block. A `{$name}` in its text takes the variable of that name."""
        values = nodes.Name(VALUES, "load")
        if not isinstance(node, nodes.TemplateData):
            yield self.call_method("_keep", [values, node])
            return
        for name in {match["name"] for match in VALUE.finditer(node.data) if match["name"].isidentifier()}:
            yield self.call_method("_keep_named", [values, nodes.Const(name), nodes.Name(name, "load")])
        yield node

    def _keep(self, values: dict[str, Any], value: Any) -> str:
        name = f"_{len(values)}"
        values[name] = "" if value is None or (isinstance(value, Undefined) and not str(value)) else value
        return f"{{${name}}}"

    def _keep_named(self, values: dict[str, Any], name: str, value: Any) -> str:
        if not isinstance(value, Undefined):
            values[name] = value
        return ""

    @pass_eval_context
    def _render_block(self, context: nodes.EvalContext, values: dict[str, Any], caller: Callable[[], str]) -> str:
        return self._rendered(caller(), values, escapes=context.autoescape)

    @pass_eval_context
    def _filter(self, context: nodes.EvalContext, text: str, /, **values: Any) -> str:
        """Fill a template's slots. One that isn't marked as safe is escaped whole, as any string is."""
        defined = {name: value for name, value in values.items() if not isinstance(value, Undefined)}
        return self._rendered(text, defined, escapes=context.autoescape and isinstance(text, Markup))

    def _rendered(self, text: str, values: dict[str, Any], escapes: bool) -> str:
        model = getattr(self.environment, "fstmorph_model", None) or self._bundled
        template: Template = self._template(model, str(text), getattr(self.environment, "fstmorph_strict", False))
        if not escapes:
            return template.render(values)
        return Markup(template.render({name: _escaped(value) for name, value in values.items()}))


def _escaped(value: Any) -> Any:
    """Return a value that is safe in HTML. A number stays one, and a list a list."""
    if isinstance(value, Value):
        return Value(_escaped(value.text), value.features)
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(str(escape(item)) for item in value)
    is_number = type(value) in (int, float, Decimal)
    return value if is_number or is_missing(value) else str(escape(value))
