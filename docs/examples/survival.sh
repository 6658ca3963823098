tuplewise fit docs/data/machines.csv --time days --event failed --missing mean --holdout 0.25 \
    --at 365,730 --model survival.json
tuplewise predict survival.json docs/data/machines.csv --at 365,730 | sed -n 1,3p
