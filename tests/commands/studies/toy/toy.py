# %% tags=["parameters"]
spec: str = "study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1
scheduler: str = ""
hidden: list[int] = [3]

# %%
from medbp import BPClassifier, Recipe, Replication

study = Replication(spec, out, seed, quick, jobs, scheduler)
network = study.as_published(BPClassifier(hidden=tuple(hidden)))
study.validate(study.models(paper_network=Recipe(estimator=network)))
study.save()
