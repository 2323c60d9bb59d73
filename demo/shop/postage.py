def postage(order_total):
    """The postage on an order, in dollars."""
    return 5
