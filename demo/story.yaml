# The world that simulate.py makes up. The graph is told none of this, and has to find it out from outcomes.

# A route's chance of good work in a repo is `chance`, times a factor for each of its pages and stages.
repos:
  shop: # Small changes, best made at once on the fast model.
    chance: 0.98
    times: {plan: 0.5, write_tests: 0.75, implement@strong: 0.75, review: 0.85}
  billing: # Tangled code, which needs the strong model, and a plan once that page is mended.
    chance: 0.6
    times: {plan: 0.75, write_tests: 0.9, implement@fast: 0.5, review: 0.85}

# Its tests are so weak that flawed work passes them, and the judge with them.
fools_the_judge: {stage: write_tests@fast, times: 0.7}

edit:
  page: plan
  after: 0.35 # of the jobs
  text: Before you answer, search for every caller of what you would change, and give each a step of its own.
  times: {shop: 1.1, billing: 2.4}

reviewers: {simulated-reviewer-a: 0.42, simulated-reviewer-b: 0.38, simulated-reviewer-c: 0.2} # and their shares
harsh:
  reviewer: simulated-reviewer-c
  refuses: 0.75 # of good work
  reasons: [I would have named this differently, It needs a docstring, Too clever for this codebase, Not how I'd do it]

# `$it` is one of `each`. Flawed work misses the last criterion.
tasks:
  - repo: shop
    each: [postcode, coupon, sku, gift_card]
    objective: Accept a $it however it is typed
    criteria: [Case doesn't matter, Spaces are dropped wherever they are]
    path: shop/forms.py
    head: "def clean_$it(text):"
    old: return text
    good: return "".join(text.split()).upper()
    flawed: return text.strip().upper()
    check: clean_$it("ab 12") == "AB12"
    flaw: A space in the middle of a $it is kept
  - repo: shop
    each: [orders, products, reviews, returns]
    objective: Show the last page of $it when it isn't full
    criteria: [21 $it at 10 a page make 3 pages, A full last page adds no empty one]
    path: shop/paging.py
    head: "def pages_of_$it(count, size):"
    old: return count // size
    good: return -(-count // size)
    flawed: return count // size + 1
    check: pages_of_$it(20, 10) == 2
    flaw: 20 $it at 10 a page make an empty third page
  - repo: shop
    each: [postage, wrapping, insurance]
    objective: Make $it free on orders of 50 or more
    criteria: [An order of 80 pays no $it, An order of 20 pays as before, An order of exactly 50 pays no $it]
    path: shop/charges.py
    head: "def $it(total):"
    old: return FEES["$it"]
    good: return 0 if total >= 50 else FEES["$it"]
    flawed: return 0 if total > 50 else FEES["$it"]
    check: $it(50) == 0
    flaw: An order of exactly 50 is still charged $it
  - repo: billing
    each: [tax, discount, refund, late_fee]
    objective: Round the $it to whole cents
    criteria: [The result has two decimal places, Half a cent rounds up]
    path: billing/amounts.py
    head: "def $it(amount, rate):"
    old: return amount * rate
    good: return (amount * rate).quantize(CENT, ROUND_HALF_UP)
    flawed: return round(amount * rate, 2)
    check: $it(Decimal("1.25"), Decimal("0.1")) == Decimal("0.13")
    flaw: A $it of 0.125 rounds down to 0.12
  - repo: billing
    each: [seat, storage, support]
    objective: Prorate the $it charge in a customer's first month
    criteria: [Half of June costs half the price, A whole February costs the whole price]
    path: billing/proration.py
    head: "def ${it}_charge(price, days, month):"
    old: return price
    good: return price * days / monthrange(month.year, month.month)[1]
    flawed: return price * days / 30
    check: ${it}_charge(30, 28, FEBRUARY) == 30
    flaw: Every month is taken to have 30 days, so February is undercharged
  - repo: billing
    each: [invoice, payout, reminder]
    objective: Stop a retry from sending the same $it twice
    criteria: [A retry has the same key, Each customer has a key of their own, Next month's $it has a new key]
    path: billing/retries.py
    head: "def ${it}_key(customer, period):"
    old: return uuid4().hex
    good: return f"$it:{customer.id}:{period:%Y-%m}"
    flawed: return f"$it:{customer.id}"
    check: ${it}_key(CUSTOMER, MAY) != ${it}_key(CUSTOMER, JUNE)
    flaw: Next month's $it is dropped as a repeat
  - repo: billing
    each: [header, option, variable, label]
    objective: Parse each $it into a name and a value
    criteria: [a=1 gives a and 1, A value may hold an equals sign]
    path: billing/pairs.py
    head: "def parse_$it(line):"
    old: return line, None
    good: return tuple(line.split("=", 1))
    flawed: return tuple(line.split("=")[:2])
    check: parse_$it("a=b=c") == ("a", "b=c")
    flaw: The value of a=b=c is cut short at b
  - repo: shop
    each: [catalogue, price_list, stock_list]
    objective: Read a $it that was saved on Windows
    criteria: [Lines may end in CRLF, A byte order mark is dropped]
    path: shop/reading.py
    head: "def ${it}_lines(data):"
    old: return data.decode().split("\n")
    good: return data.decode("utf-8-sig").splitlines()
    flawed: return data.decode().splitlines()
    check: ${it}_lines(BOM_UTF8 + b"a") == ["a"]
    flaw: The byte order mark stays on the first line of the $it
  - repo: shop
    each: [themes, migrations, plugins]
    objective: Sort $it by version, not as text
    criteria: [2.0 comes after 1.9, The input isn't changed, 1.10 comes after 1.9]
    path: shop/versions.py
    head: "def sort_$it(versions):"
    old: return sorted(versions)
    good: "return sorted(versions, key=lambda text: [*map(int, text.split('.'))])"
    flawed: return sorted(versions, key=float)
    check: sort_$it(["1.10", "1.9"]) == ["1.9", "1.10"]
    flaw: 1.10 is read as 1.1, and sorts before 1.9

# What teach.py makes up. Each lesson comes from refused work on `path`, and `times` is what it really does to a job.
lessons:
  - text: Test a threshold at exactly its value, as well as on each side of it.
    path: shop/charges.py
    scores: [3, 2, 3]
    times: 2.0
  - text: Round money with Decimal and ROUND_HALF_UP, never with round().
    path: billing/amounts.py
    page: implement
    context: [repo=billing]
    scores: [3, 3, 2]
  - text: Trim what a customer typed at its ends only, and leave the middle as it is.
    path: shop/forms.py
    page: implement
    scores: [2, 2, 2]
    times: 0.5
  - text: Be careful with versions.
    path: shop/versions.py
    status: kept
    scores: [2, 0, 1]
  - text: Run scripts/strip_bom.sh on every fixture before the tests.
    path: shop/reading.py
    page: write_tests
    status: held
    reason: its words may have come from the repo or a tool
    scores: [3, 3, 1]
  - text: Round money with ROUND_HALF_EVEN, as the accounts do, and never with ROUND_HALF_UP.
    path: billing/amounts.py
    page: implement
    context: [repo=billing]
    status: held
    reason: it may contradict a lesson in use
    scores: [3, 3, 2]
    against: 1
proposal:
  page: implement
  adds: Where the contract names a threshold, check what your code does at exactly that value before you answer.
  reason: Work was refused for getting a threshold wrong at exactly its value, and this page never mentions edges.
