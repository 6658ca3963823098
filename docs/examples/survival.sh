tuplewise fit docs/data/machines.csv --time days --event failed --missing mean --holdout 0.25
