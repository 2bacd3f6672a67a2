def test_an_endpoints_secrets(cli, server, receiver):
    own, url = "whsec_" + "A" * 32, receiver.url("/${A}/${B}?token=clear")
    values = ("--secret-value", "A=1", "--secret-value", "B=2")
    assert own in cli("endpoints", "create", url, "--name", "e", "--secret", own, *values).out
    assert "has this URL too" in cli("endpoints", "create", url, *values).err
    cli("endpoints", "update", "e", "--secret-value", "B=x=y", "--merge")
    cli("endpoints", "rotate-secret", "e")
    server.put("job", delaySeconds=0, endpoint="e")
    server.advance("2027-01-01T00:00:01Z")

    assert receiver.calls[0].path == "/1/x=y?token=clear"
    shown = cli(
        "endpoints", "show", " e ", env={"DUEBELL_API_KEY": server.with_key("endpoints:read").key}
    ).rows
    assert {f"URL {receiver.url('')} (path hidden)", "Secret values A, B"} <= set(shown)
    assert any(row.startswith("Old secrets end Sat 2027-01-02") for row in shown)
    revoked = cli("endpoints", "rotate-secret", "e", "--revoke-old", "--secret", own, "--json").json
    assert (revoked["secret"], revoked["endpoint"]["oldSecretsEndAt"]) == (own, [])
