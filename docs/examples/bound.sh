tuplewise bound --strong-convexity 1 --smoothness 2 --variance 1 --initial-squared-error 1 \
    --noise-bound 2 --error-bound 1.5 --step-size 0.25 --decay 0.75 --batch 4 --steps 1000
