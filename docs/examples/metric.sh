tuplewise fit docs/data/wine.csv --task metric --label cultivar --components 2 --holdout 0.3 --model metric.json
tuplewise predict metric.json docs/data/wine.csv | sed -n 1,3p
