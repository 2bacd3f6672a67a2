import random
import string

import pytest

from duebell.files.format.likely_secrets import looks_random, secret_spans


def secrets_in(url):
    return [url[first:last] for first, last in secret_spans(url)]


@pytest.mark.parametrize(
    ("path", "secrets"),
    [
        ("/services/T01/B02/q8ZrT2mXv9LkP4wYb7NcD1sH", ["q8ZrT2mXv9LkP4wYb7NcD1sH"]),
        ("/5f1c9a52-7d3e-4b8a-9c60-2e4f6a8b0d1c/start", ["5f1c9a52-7d3e-4b8a-9c60-2e4f6a8b0d1c"]),
        ("/c2354d53d2", ["c2354d53d2"]),
        ("/api/push/Ab3dE6gH1k?status=up", ["Ab3dE6gH1k"]),
        ("/bot123456:AAF-x9Kq2_zT7bLm/sendMessage", ["bot123456:AAF-x9Kq2_zT7bLm"]),
        ("/cron/token/hunter2/run", ["hunter2"]),
        ("/run?token=letmein&full=1&cronKey=open&api.key=ab", ["letmein", "open", "ab"]),
        ("/run?h=9f86d081884c7d65&q8ZrT2mXv9LkP4wY", ["9f86d081884c7d65", "q8ZrT2mXv9LkP4wY"]),
        ("?password=a%2Fb=", ["a%2Fb="]),
    ],
)
def test_a_secret_is_found_by_its_look_or_its_name(path, secrets):
    assert secrets_in(f"https://app.example{path}") == secrets


@pytest.mark.parametrize(
    "path",
    [
        "",
        "/api/v2/reports/daily-sales-summary-2026.json",
        "/apis/v1beta1/k8s-cleanup/sync_i18n",
        "/wp-cron.php?doing_wp_cron",
        "/tasks/sendDailyDigestEmailsToAllUsers/oauth2callback/getUserById",
        "/auth/refresh/token/cleanup?purge_tokens=true&token=",
        "/accounts/1234567890/caf%C3%A9%C3%A9/ec2-to-s3-utf8?since=2026-01-01T00:00:00Z&code=GB",
        "/${HOOK_9f86d081884c7d65}?token=${TOKEN}",
    ],
)
def test_words_and_numbers_are_no_secret(path):
    assert secrets_in(f"https://a1b2c3d4e5f6.example{path}") == []


@pytest.mark.parametrize(
    "alphabet",
    [
        string.ascii_letters + string.digits,
        string.ascii_letters + string.digits + "-_",
        string.ascii_letters,
        string.ascii_lowercase,
        string.ascii_lowercase + string.digits,
        string.ascii_uppercase + string.digits,
        "0123456789abcdef",
    ],
)
def test_hardly_any_24_random_characters_pass_for_words(alphabet):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=24)) for _ in range(1000)]
    assert len([token for token in tokens if not looks_random(token)]) <= 3
