tuplewise fit docs/data/loans.csv --label defaulted --basis auto --holdout 0.2 --quiet
