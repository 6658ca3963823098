"""Fits, reads and cross-validates an AUC model."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score
from tuplewise import AUCClassifier, theory

X, y = load_breast_cancer(return_X_y=True)
model = AUCClassifier(l2="auto").fit(X, y)
print(model.summary())
print(cross_val_score(AUCClassifier(), X, y, scoring="roc_auc").mean())

setting = theory.Setting(
    strong_convexity=1,
    smoothness=2,
    variance=1,
    initial_squared_error=1,
    step_size=0.25,
    decay=0.75,
)
print(setting.rate_constant(), setting.mean_squared_error(steps=1000))
print(theory.limit_covariance([[2, 0.5], [0.5, 1]], [[1, 0.3], [0.3, 0.5]], setting.eta()))
