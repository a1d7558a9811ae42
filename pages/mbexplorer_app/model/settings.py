"""The Model page's settings."""

from mbexplorer import limits
from mbexplorer.graph.mixed import menu_name
from mbexplorer_app.widgets.settings import Choice, Number, Seed, Settings


# The released keys have three prefixes, so each is given in full.
class ModelSettings(Settings, page=""):
    variable = Choice[str](
        lambda s: [menu_name(variable) for variable in s.model.numbers.variables],
        lambda s: s.model.outcome,
        key="model.variable",
    )
    treatment_level = Choice[str](key="model.do")
    first_marginal = Choice[int](key="model.page")
    random_size = Number(2, limits.NODES, 10, key="random.size")
    random_latents = Number(0, limits.NODES, 3, key="random.latents")
    random_density = Number(0.0, 10.0, 1.5, key="random.density")
    random_seed = Seed(key="random.seed")
    sample_rows = Number(1, limits.DATA_ROWS, 1000, key="sample.rows")
    sample_seed = Seed(key="sample.seed")
