"""ShrunkenLDA, in the order of its steps. Each module imports only earlier ones.

table        the features, standardised without the labels
labellings   many training sets within one table, and each one's best features
members      a shrunken discriminant for each training set and number of features
calibration  what held-out scores say: each member's weight, the thresholds and the slope
training     one rule, from those steps
estimator    its scikit-learn face
"""
