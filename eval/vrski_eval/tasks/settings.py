"""Tasks in Settings."""

from vrski_eval import Phone, Task, World, template
from vrski_eval.task import package_of

SETTINGS = package_of("settings")


@template("settings", tier=1, portable=True)
def settings_rename_phone(world: World) -> Task:
    name = f"{world.random.choice(['Kitchen', 'Studio', 'Travel', 'Workshop'])} phone {world.random.randint(2, 99)}"
    world.put_setting("global/device_name", "My phone")

    def rename(phone: Phone, to: str) -> None:
        phone.launch(SETTINGS)
        phone.scroll_to("About phone")
        phone.tap("About phone")
        phone.tap("Device name")
        phone.type(to)
        phone.tap("OK")

    return Task(
        goal=f'Rename this phone to "{name}".',
        check=lambda: world.setting("global/device_name") == name,
        solve=lambda phone: rename(phone, name),
        near_miss=lambda phone: rename(phone, name.rpartition(" ")[0]),
    )
