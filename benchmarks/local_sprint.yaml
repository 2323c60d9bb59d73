goal: Price an order
sprints:
  - name: pricing
    jobs:
      - name: subtotal
        objective: 'In subtotal.py, make subtotal() return the sum of prices'
        test: python3 test_subtotal.py
        route: implement@fast
        ticket: SHOP-1
      - name: postage
        objective: 'In postage.py, make postage() return grams times 2'
        test: python3 test_postage.py
        route: implement@fast
        ticket: SHOP-2
      - name: tax
        after: subtotal
        objective: 'In tax.py, make tax() return subtotal(prices) // 10'
        test: python3 test_tax.py
        route: implement@fast
        ticket: SHOP-3
      - name: express
        after: postage
        objective: 'In express.py, make express() return postage(grams) plus 300'
        test: python3 test_express.py
        route: implement@fast
        ticket: SHOP-4
      - name: total
        after: [tax, express]
        objective: 'In total.py, make total() return the sum of subtotal(prices), tax(prices) and express(grams)'
        test: python3 test_total.py
        route: implement@fast
        ticket: SHOP-5
      - name: receipt
        after: total
        objective: 'In receipt.py, make receipt() return the text "Total: " followed by total(prices, grams)'
        test: python3 test_receipt.py
        route: implement@fast
        ticket: SHOP-6
