head -n 301 docs/data/machines.csv > train.csv
sed 2,301d docs/data/machines.csv > test.csv
flags="--time days --event failed --missing mean --quiet"
tuplewise fit train.csv $flags --model full.json > /dev/null
tuplewise fit train.csv $flags --ignore load --model small.json > /dev/null
tuplewise eval full.json test.csv --against small.json --quiet
tuplewise predict full.json test.csv --explain 2 --quiet | sed -n 1,3p
