import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from tuplewise.dask import AUCClassifier

if __name__ == "__main__":
    random = np.random.default_rng(0)
    loans = pd.DataFrame({"debt": random.lognormal(size=200_000)})
    loans["region"] = random.choice(["north", "south", "west"], len(loans))
    risk = np.log(loans["debt"]) + (loans["region"] == "west")
    loans["defaulted"] = risk + random.logistic(size=len(loans)) > 2
    loans.loc[::50, "debt"] = np.nan
    dd.from_pandas(loans, npartitions=8).to_parquet("loans")

    with LocalCluster(n_workers=2, dashboard_address=None) as cluster, Client(cluster):
        table = dd.read_parquet("loans")
        X, y = table[["debt", "region"]], table["defaulted"]

        model = AUCClassifier(basis="additive", missing="mean").fit(X, y)
        print(model.certificate_, f"after {model.passes_} passes")

        chances = model.predict_proba(X)[:, 1]  # Nothing is computed yet.
        print(chances.mean().compute())
        model.save("loans.json")
