"""How good a model's predictions are, and how sure that is.

`matching` pairs predictions with labels once and gives `Matches`. Everything else is array work on that.
Inside the arrays "no data" is NaN; `matches.plain` turns it into None on the way out.
"""
