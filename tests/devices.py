"""A stand-in for the sounddevice module."""

from types import SimpleNamespace


def device_entry(index, name, hostapi=0, channels=8, rate=48_000):
    return {
        "index": index,
        "name": name,
        "hostapi": hostapi,
        "max_input_channels": channels,
        "default_samplerate": rate,
    }


def sound_system(entries, stream):
    def query_devices(device=None, kind=None):
        return entries[device or 0] if kind else entries

    return SimpleNamespace(InputStream=stream, PortAudioError=OSError, query_devices=query_devices)
