"""How an invoice adds up, in any syntax. The model is that of EN 16931:

    a line's amount = quantity x price + its charges
    the amount due  = lines + charges + taxes - prepaid

An allowance is a negative charge, a withholding a negative tax, and rounding a charge. A spec says only where the
values are. `usual_reading` takes them as the standards mean them, `readings` lists what else the file could mean,
and `balance` takes the reading that comes to the stated total.
"""
