def total(price, count):
    if count < 0:
        raise ValueError("the count is negative")
    return price * count if count > 0 else 0


def larger(a, b):
    return a if a > b else b


def label(name):
    return "item " + name
