def postage(order_total):
    """The postage on an order, in dollars.

    An order of 50 or more gives 0, a smaller one gives 5, and a negative total raises ValueError.
    """
    raise NotImplementedError
