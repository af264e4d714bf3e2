"""The password, and then the one-time code."""

from datetime import timedelta

from pytest_vrski.virtual import kit
from pytest_vrski.virtual.apps.bank.data import BankUi
from pytest_vrski.virtual.apps.commerce import MainButton
from pytest_vrski.virtual.apps.messages import RECEIVED, SMS
from pytest_vrski.virtual.kit import Field, Note, Page, Scroll, Text, View

SENDER = "55501"

_DELIVERY_SECONDS = 2
_CODE_MINUTES = 5


def LogIn(ui: BankUi) -> View:
    def submit() -> None:
        if not ui.valid():
            return
        if (ui.form["username"].strip().lower(), ui.form["password"]) == (ui.data.username, ui.data.password):
            _send_code(ui)
            ui.hide_keyboard()
            ui.open(enter_code)
        else:
            ui.errors["password"] = "The username or password is incorrect"
        ui.form["password"] = ""

    def forgot() -> None:
        kit.alert(ui, "Forgot your password?", "Visit a branch with photo ID to have it changed.")

    form = Scroll(
        Text("Welcome back", id="greeting", size=26, pad=(16, 16, 16, 8)),
        Field(ui, "username", "Username", check=kit.required("Enter your username")),
        Field(ui, "password", "Password", password=True, check=kit.required("Enter your password"), on_enter=submit),
        kit.Button("Forgot password?", forgot, flat=True),
    )
    return Page(ui, "Larkspur Bank", form, bottom=MainButton("Log in", submit))


def enter_code(ui: BankUi) -> View:
    data = ui.data

    def check(typed: str) -> str:
        if not data.code or typed.strip() != data.code:
            return "That code is not right"
        return "That code has expired" if ui.now > data.code_expires else ""

    def verify() -> None:
        data.code_attempts += 1
        if ui.valid():
            data.logged_in, data.code = True, ""
            ui.close()

    def resend() -> None:
        _send_code(ui)
        ui.toast("A new code is on its way")

    form = Scroll(
        Note("We sent a 6-digit code to your phone by text message."),
        Field(ui, "otp", "Verification code", keys="number", max_length=6, check=check, on_enter=verify),
        kit.Button("Resend code", resend, flat=True),
    )
    return Page(ui, "Enter your code", form, bottom=MainButton("Verify", verify))


def _send_code(ui: BankUi) -> None:
    data, system = ui.data, ui.system
    data.code = str(data.random.randrange(100_000, 1_000_000))
    data.code_expires = ui.now + timedelta(minutes=_CODE_MINUTES)
    body = f"Your Larkspur code is {data.code}. It expires in {_CODE_MINUTES} minutes. Never share it."

    def arrive() -> None:
        ui.table(SMS).insert(address=SENDER, body=body, date=kit.to_millis(ui.now), type=RECEIVED, read=0)

    # A text that is on its way arrives whichever app is stopped.
    system.schedule(system.packages.get("android"), _DELIVERY_SECONDS, arrive)
