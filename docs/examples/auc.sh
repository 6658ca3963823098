tuplewise fit docs/data/wine.csv --label cultivar --positive 2 --l2 auto --model auc.json | sed -n 1,8p
tuplewise predict auc.json docs/data/wine.csv --keep cultivar | sed -n '1,2p;61,62p'
