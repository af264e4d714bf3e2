"""What the tests of Contacts, Phone, Messages, Calendar and Clock share."""

from pytest_vrski import connect
from pytest_vrski.virtual import VirtualPhone


class Owner:
    """Uses an app through a session, and can look at the state behind it."""

    def __init__(self, session, phone, package):
        self.session, self.phone, self.package = session, phone, package

    def __getattr__(self, name):
        return getattr(self.session, name)

    @property
    def data(self):
        return self.phone.data(self.package)

    @property
    def notifications(self):
        return [(posted.title, posted.text) for posted in self.phone.system.notifications]

    def table(self, uri):
        return self.phone.system.packages.table(uri)

    def taps(self, *labels):
        for label in labels:
            self.tap(label)

    def sees(self, label):
        return self.find(label).count() > 0

    def run(self, command):
        return self.shell(command).output.strip()


def owner_of(app, seed=3):
    phone = VirtualPhone(seed)
    with connect(phone) as session:
        session.launch(app.package)
        yield Owner(session, phone, app.package)
