"""The one narrow protocol that every kind of phone implements, and the values that cross it."""

from pytest_vrski.device.clock import Clock, SimulatedClock, SystemClock
from pytest_vrski.device.protocol import Device, DeviceInfo, Origin, Reply

__all__ = ["Clock", "Device", "DeviceInfo", "Origin", "Reply", "SimulatedClock", "SystemClock"]
