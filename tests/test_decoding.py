"""Every sample of a file is read, or the file is refused."""

import io
import json
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from signals import assert_found, padded_24, plane_wave

import evidssl
from evidssl import InputError
from evidssl.basics.decoding import open_audio

PAIR = plane_wave("pair-8cm", 60, frames=16)


def encoded(path, container, codec, audio=PAIR, piped=False, video=False, **options):
    """Write `audio` with FFmpeg; if `piped`, as to a stream in which it cannot go back."""
    layout = {2: "stereo", 3: "3.0", 6: "5.1"}[len(audio)]
    with (
        path.open("wb") as file,
        av.open(SimpleNamespace(write=file.write) if piped else file, "w", container, options) as out,
    ):
        stream = out.add_stream(codec, 16_000, layout=layout)
        if codec == "libmp3lame":
            stream.codec_context.qscale = 4  # a variable bit rate
        if video:
            pictures = out.add_stream("mpeg4", 1, width=32, height=32)
            for picture in [av.VideoFrame(32, 32, "yuv420p") for _ in range(6)] + [None]:
                out.mux(pictures.encode(picture))
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(audio), "fltp", layout)
        frame.sample_rate, frame.pts = 16_000, 0
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def samples(path):
    with open_audio(path) as file:
        return np.concatenate(list(file.chunks(1)), axis=1)


@pytest.mark.parametrize(
    ("suffix", "container", "codec", "video"),
    [
        ("m4a", "ipod", "alac", False),
        ("MP4", "mp4", "aac", True),
        ("mov", "mov", "pcm_s16le", True),
        ("mkv", "matroska", "flac", True),
        ("webm", "webm", "libopus", False),
    ],
)
def test_phones_and_cameras_whole_and_cut(tmp_path, run, suffix, container, codec, video):
    path = encoded(tmp_path / f"talk.{suffix}", container, codec, video=video)
    status, out, _ = run("locate", tmp_path, "--array", "pair-8cm", "--format", "json")
    assert status == 0 and json.loads(out)[0]["bearings"] == [pytest.approx(60, abs=4)]
    assert len(json.loads(out)[0]["rows"]) == 16
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated"):
        evidssl.locate(path, "pair-8cm")


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("mp3", "libmp3lame", {}),
        ("wav", "pcm_s16le", {}),
        ("wav", "pcm_s24le", {"rf64": "always"}),
        ("flac", "flac", {}),
    ],
)
def test_a_file_that_was_written_to_a_pipe(tmp_path, container, codec, options):
    fading = PAIR * (np.arange(PAIR.shape[1]) < 4000)  # so that the first bit rate is no guide to the length
    path = encoded(tmp_path / f"piped.{container}", container, codec, fading, piped=True, **options)
    assert 0 <= samples(path).shape[1] - PAIR.shape[1] < 2000


def test_a_piped_wav_is_read_past_what_its_header_can_count(tmp_path):
    soundfile.write(path := tmp_path / "long.wav", np.zeros((0, 64)), 16_000, "DOUBLE")
    with path.open("r+b") as file:  # a sparse file, which takes no room
        start = file.read().index(b"data") + 8
        file.seek(start - 4)
        file.write((2**31).to_bytes(4, "little"))
        file.truncate(start + 2**31 + 512 * 16_000)
    with open_audio(path) as file:
        assert sum(packet.size for packet in file.container.demux()) == 2**31 + 512 * 16_000


@pytest.mark.parametrize("share", [0.3, 0.92, 0.995])
def test_a_stale_header_loses_nothing(tmp_path, share):
    soundfile.write(path := tmp_path / "stale.wav", PAIR.T, 16_000)
    content, size = bytearray(path.read_bytes()), 4 * int(share * PAIR.shape[1])
    content[4:8], content[40:44] = (size + 36).to_bytes(4, "little"), size.to_bytes(4, "little")
    path.write_bytes(content)
    assert np.allclose(samples(path), PAIR, atol=1e-4)


def test_a_stale_header_of_another_format_is_refused(tmp_path):
    soundfile.write(path := tmp_path / "stale.aiff", PAIR.T, 16_000)
    before, _, after = path.read_bytes().partition(b"SSND")
    path.write_bytes(before + b"SSND" + (40_008).to_bytes(4, "big") + after[4:])
    with pytest.raises(InputError, match=r"leaves out|truncated"):
        samples(path)


@pytest.mark.parametrize("tag", [b"LIST" + (400).to_bytes(4, "little") + b"INFO" + bytes(396), b"TAG" + b"x" * 125])
def test_tags_after_the_sound_are_not_sound(tmp_path, tag):
    soundfile.write(path := tmp_path / "tagged.wav", PAIR.T, 16_000)
    path.write_bytes(path.read_bytes() + tag)
    assert samples(path).shape == PAIR.shape


@pytest.mark.parametrize("kind", ["FLAC", "OGG"])
def test_a_hole_in_the_middle_is_refused(tmp_path, kind):
    soundfile.write(buffer := io.BytesIO(), np.tile(PAIR, 4).T, 16_000, format=kind)
    content = bytearray(buffer.getvalue())
    content[len(content) // 2 : len(content) // 2 + 2000] = bytes(2000)
    (tmp_path / "hole").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        samples(tmp_path / "hole")


def test_24_bits_in_slots_of_four(tmp_path):
    (tmp_path / "padded.wav").write_bytes(padded_24(PAIR))
    assert np.allclose(samples(tmp_path / "padded.wav"), PAIR, atol=1e-6)


@pytest.mark.parametrize("writer", ["FFmpeg", "libsndfile"])
def test_the_order_of_vorbis_and_opus_is_asked_for_and_the_advice_is_right(tmp_path, writer):
    audio = np.pad(plane_wave("respeaker-usb", 180), [(1, 1), (0, 0)])
    audio = audio[[1, 2, 3, 0, 4, 5]] if writer == "FFmpeg" else audio  # its fourth channel carries only bass
    path = tmp_path / "six.ogg"
    encoded(path, "ogg", "libopus", audio) if writer == "FFmpeg" else soundfile.write(path, audio.T, 16_000)
    with pytest.raises(InputError, match=r"1,2,3,4 if FFmpeg.*2,1,4,5 if sox or libsndfile"):
        evidssl.locate(path, "respeaker-usb")
    channels = [0, 1, 2, 4] if writer == "FFmpeg" else [2, 1, 4, 5]
    assert_found(evidssl.locate(path, "respeaker-usb", channels=channels), 180, within=6)


def test_a_raw_file_gets_the_command_that_reads_it_and_a_playlist_is_not_followed(tmp_path, run, recording):
    (tmp_path / "take.raw").write_bytes(bytes(1000))
    assert "evidssl listen - " in run("locate", tmp_path / "take.raw", "--array", "pair-8cm")[2]
    (tmp_path / "list.wav").write_text(f"ffconcat version 1.0\nfile {recording.name}\n")
    with pytest.raises(InputError, match="not audio"):
        samples(tmp_path / "list.wav")
