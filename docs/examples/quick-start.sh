tuplewise fit docs/data/breast-cancer.csv --label diagnosis --holdout 0.2 --model model.json
