"""Finding a shipped model by its language's code, as in `-m de`.

English lies inside this package. Each other language is a package of its own, which holds no code: its model is the
folder `fstmorph_models/de`. In a checkout it needn't be installed, since it lies in `models/de/model`.
"""

import json
import re
from importlib.util import find_spec
from pathlib import Path

from fstmorph.pipeline.manifest import MANIFEST
from fstmorph.runtime.errors import ModelError, Place
from fstmorph.runtime.files import PathLike

OWN_MODELS = Path(__file__).parents[1] / "models"
BUNDLED = OWN_MODELS / "en"
CATALOGUE = OWN_MODELS / "catalogue.toml"
CHECKOUT_MODELS = Path(__file__).parents[2] / "models"
NAMESPACE = "fstmorph_models"
CODE = re.compile(r"[a-z]{2,3}(_[a-z0-9]+)?")


def model_folder(name: PathLike | None) -> Path:
    """Return the folder of a model that is named by its path or its language. A model at that path comes first.

    Raises:
        ModelError: The language is a shipped one that isn't installed.
    """
    if name is None:
        return BUNDLED
    path = Path(name)
    code = str(path).lower().replace("-", "_")
    if (path / MANIFEST).exists() or not CODE.fullmatch(code):
        return path
    models = installed_models()
    if code in models:
        return models[code]
    import tomllib

    if code in tomllib.loads(CATALOGUE.read_text("utf-8"))["languages"]:
        raise ModelError(f"this model isn't installed. {_how_to_install(code)}", Place(str(path)))
    if not path.exists():
        advice = f"Those installed are {', '.join(models)}. Make another with `fstmorph train` or `compile`."
        raise ModelError(f"no such model folder or language. {advice}", Place(str(path)))
    return path


def installed_models() -> dict[str, Path]:
    """Return the folder of each shipped model that is at hand, by its language's code."""
    spec = find_spec(NAMESPACE)
    packages = [Path(location) for location in spec.submodule_search_locations or ()] if spec else []
    # A later one replaces an earlier, so a checkout uses its own models.
    models = {path.parent.name: path.parent for folder in packages for path in folder.glob(f"*/{MANIFEST}")}
    models |= {path.parents[1].name: path.parent for path in CHECKOUT_MODELS.glob(f"*/model/{MANIFEST}")}
    return dict(sorted({**models, BUNDLED.name: BUNDLED}.items()))


def _how_to_install(code: str) -> str:
    """Return the pip command for a language, from wherever fstmorph itself was installed (PEP 610)."""
    import shlex
    from importlib import metadata  # it is slow to import

    records = (package.read_text("direct_url.json") for package in metadata.distributions(name="fstmorph"))
    origin = json.loads(next(filter(None, records), "{}"))
    if version_control := origin.get("vcs_info"):
        address = f"{version_control['vcs']}+{origin['url']}@{version_control['commit_id']}#subdirectory=models/{code}"
        return f"Run: pip install {shlex.quote(address)}"
    if "dir_info" in origin:
        return f"Run: pip install {shlex.quote(origin['url'] + f'/models/{code}')}"
    return f"In a checkout of fstmorph, run: pip install ./models/{code}"
