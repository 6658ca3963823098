tuplewise plan docs/data/breast-cancer.csv --label diagnosis --l2 0.01 --tolerance 1e-5 --confidence 0.95
