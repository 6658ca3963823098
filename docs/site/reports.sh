tuplewise verify --report theorems.html --json > theorems.json
tuplewise fit docs/data/breast-cancer.csv --label diagnosis --holdout 0.2 --l2 auto --report fit.html
tuplewise fit docs/data/loans.csv --label defaulted --basis auto --holdout 0.2 --report bases.html
tuplewise fit docs/data/queries.csv --label relevance --group query --holdout 0.25 --report ranking.html
tuplewise fit docs/data/machines.csv --time days --event failed --missing mean --report survival.html
tuplewise fit docs/data/wine.csv --task metric --label cultivar --holdout 0.3 --report metric.html
tuplewise verify docs/data/breast-cancer.csv --label diagnosis --l2 1 --report study.html
tuplewise compare docs/data/breast-cancer.csv --label diagnosis --l2 0.1 --batch 100 \
    --step-size 10 --offset 100 --steps 2000 --runs 200 --report compare.html
