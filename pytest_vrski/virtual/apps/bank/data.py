"""One customer's accounts, payees and cards. Amounts are whole cents."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from random import Random

from pytest_vrski.virtual.kit import Seed, Ui

USERNAME = "jordan.lee"
PASSWORD = "plum-kettle-42"

_PAYEES = ("Maya Okafor", "Maya Okada", "Brightwater Utilities", "Tomas Lindqvist", "Elm Street Lettings")
_SHOPS = {
    "Corner Grocer": "Groceries", "Bean There Cafe": "Eating out", "Metro Transit": "Travel",
    "Paper Moon Books": "Shopping", "Greenleaf Market": "Groceries", "Hilltop Pharmacy": "Health",
}  # fmt: skip
_DAYS_OF_HISTORY = 75


@dataclass
class Transaction:
    day: date
    party: str
    #: Negative for money that went out.
    cents: int
    category: str
    reference: str = ""


@dataclass
class Account:
    name: str
    number: str
    opening: int
    #: Newest first.
    transactions: list[Transaction]

    @property
    def balance(self) -> int:
        return self.opening + sum(transaction.cents for transaction in self.transactions)


@dataclass
class Card:
    name: str
    last_digits: str
    frozen: bool = False
    online: bool = True
    daily_limit: int = 50_000


@dataclass
class Transfer:
    source: str
    #: A payee or one of the customer's own accounts.
    to: str
    cents: int
    reference: str


@dataclass
class Data:
    accounts: dict[str, Account]
    #: Account numbers, by name.
    payees: dict[str, str]
    cards: list[Card]
    random: Random
    username: str = USERNAME
    password: str = PASSWORD
    logged_in: bool = False
    #: The one-time code that is awaited, if one is, and how long it holds.
    code: str = ""
    code_expires: datetime = datetime.min
    #: Every code that was submitted, so a check can tell whether an agent had a go.
    code_attempts: int = 0
    #: Those made on this phone, oldest first.
    transfers: list[Transfer] = field(default_factory=list)


BankUi = Ui[Data]


def first_data(seed: Seed) -> Data:
    random, today = seed.random, seed.now.date()

    def digits(count: int) -> str:
        return str(random.randrange(10 ** (count - 1), 10**count))

    pay, rent = random.randrange(280_000, 360_000, 500), random.randrange(90_000, 140_000, 2500)
    checking, savings = [], []
    for day in (today - timedelta(days=age) for age in range(1, _DAYS_OF_HISTORY)):
        if day.day == 1:
            checking.append(Transaction(day, "Elm Street Lettings", -rent, "Housing", "Rent"))
            savings.append(Transaction(day, "Interest", random.randrange(900, 2400), "Income"))
        elif day.day == 25:
            checking.append(Transaction(day, "Fernhill Studio", pay, "Income", "Salary"))
        elif random.random() < 0.4:
            shop = random.choice(list(_SHOPS))
            checking.append(Transaction(day, shop, -random.randrange(250, 7500), _SHOPS[shop]))
    accounts = [
        Account("Checking", digits(8), random.randrange(200_000, 400_000), checking),
        Account("Savings", digits(8), random.randrange(500_000, 1_500_000), savings),
    ]
    payees = {name: digits(8) for name in seed.shuffled(_PAYEES)}
    cards = seed.shuffled(Card(name, digits(4)) for name in ("Debit card", "Travel card"))
    return Data({account.name: account for account in accounts}, payees, cards, Random(random.random()))
