"""The Jinja extension, in Jinja itself."""

import jinja2
import pytest
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from fstmorph import ConstraintError, InputError, Value

EXTENSION = "fstmorph.integrations.jinja.InflectExtension"


@pytest.fixture
def render(english):
    def rendered(source, autoescape=True, kind=jinja2.Environment, strict=False, **values):
        environment = kind(extensions=[EXTENSION], autoescape=autoescape)
        environment.fstmorph_model = english
        environment.fstmorph_strict = strict
        return environment.from_string(source).render(**values)

    return rendered


@pytest.mark.parametrize("kind", [jinja2.Environment, SandboxedEnvironment])
def test_a_block_s_expressions_are_values(render, kind):
    source = "{% inflect %}<b>{{ user }}</b> {have:Tense=Pres} sent {{ files|length }} {file}.{% endinflect %}"
    assert render(source, kind=kind, user="<i>{cat}</i> & co", files=[1]) == (
        "<b>&lt;i&gt;{cat}&lt;/i&gt; &amp; co</b> has sent 1 file."
    )
    assert (
        render(source, kind=kind, autoescape=False, user=["<Al>", "Bo"], files=[])
        == "<b><Al> and Bo</b> have sent 0 files."
    )


def test_every_kind_of_value_is_escaped_unless_it_is_safe(render):
    source = '{% inflect %}<a title="{{ x }}">{$x}</a> {be:Tense=Pres}{% endinflect %}'
    assert render(source, x=['"', Value("<")]) == '<a title="&#34; and &lt;">&#34; and &lt;</a> are'
    assert render("{% inflect %}a {{ x }}{% endinflect %}", x=Markup("<b>apple</b>")) == "an <b>apple</b>"
    assert render("{% inflect %}{$x:Number=Plur}{% endinflect %}", x="<script>").startswith("&lt;script&gt;")


def test_a_block_may_branch_and_loop(render):
    source = """{% for user in users %}{% inflect %}\
{% for n in counts %}{{ n }} {cat}{% if not loop.last %}, {% endif %}\
{% endfor %} for {$user}{% endinflect %}; {% endfor %}"""
    assert render(source, users=["Al", "Bo"], counts=[1, 2]) == "1 cat, 2 cats for Al; 1 cat, 2 cats for Bo; "


def test_the_filter_escapes_once(render):
    assert render('{{ "<b>{$n} {$x:with=$n}</b>"|inflect(n=2, x="R&D lab") }}') == "&lt;b&gt;2 R&amp;D labs&lt;/b&gt;"
    assert render('{{ "<b>{$x}</b>"|safe|inflect(x="<&>") }}') == "<b>&lt;&amp;&gt;</b>"


def test_what_would_let_text_pass_unseen_is_refused(render):
    with pytest.raises(jinja2.TemplateSyntaxError, match="may hold only"):
        render('{% inflect %}{% include "other" %}{% endinflect %}')


def test_errors_are_fstmorph_s(render):
    with pytest.raises(InputError, match=r"\$n has no value"):
        render("{% inflect %}{$n} {cat}{% endinflect %}")
    with pytest.raises(ConstraintError, match="leaves it open"):
        render("{% inflect %}The {cat} sat.{% endinflect %}", strict=True)


def test_the_bundled_model_is_the_default():
    template = jinja2.Environment(extensions=[EXTENSION]).from_string("{% inflect %}{{ 2 }} {ox}{% endinflect %}")
    assert template.render() == "2 oxen"
