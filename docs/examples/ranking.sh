tuplewise fit docs/data/queries.csv --label relevance --group query --holdout 0.25
