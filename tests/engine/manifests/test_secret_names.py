"""The names that make a manifest's value secret, and those that do not."""

import pytest
from manifest_support import shell

SECRET = """pwd PWD pass pw password_admin db_pass adminPassword adminpass dbPwd rootpw PGPASSWORD
MYSQL_PWD passphrase secret_key secretKey SECRET_KEY_BASE credentials creds api-key apiKey APIKeys
token_prod password2 PASSword client_secret secret_data private_key_pem encryption_key pin
password_for_admin reset_password name_token passwordadmin pwdadmin passwordhash pswd psw
rabbitpass admin_pin tls_key password_domain_admin"""
PLAIN = """password_length passwordLength token_url tokenURL token_type secret_id secret_name
access_key_id password_file passthrough pass_through bypass compass passenger tokenizer key_name
public_key cpu_pin token_expires_in passwordless secretary"""


def test_the_usual_names_of_secrets_are_masked_and_no_others(m):
    names = [*SECRET.split(), *PLAIN.split()]
    values = {name: f"value-{number}." for number, name in enumerate(names)}
    m.apply(shell("\n".join(f"echo {value}" for value in values.values()), id="a"), var=values)
    masked = [
        name for name, line in zip(names, m.logged_lines("a"), strict=True) if line == "******"
    ]
    assert masked == SECRET.split()


def test_the_shells_folders_and_switches_are_no_secrets(m, monkeypatch):
    for name, value in {"PWD": str(m.folder), "OLDPWD": "/gone/away", "USE_TOKEN": "1"}.items():
        monkeypatch.setenv(name, value)
    script = "echo ${{ env.PWD }} ${{ env.OLDPWD }} ${{ var.pwd }} 1"
    m.apply(shell(script, id="a"), var={"pwd": "${{ env.PWD }}"})
    assert m.logged_lines("a") == [f"{m.folder} /gone/away {m.folder} 1"]


@pytest.mark.parametrize("password", ["ab1", "b!", 735])
def test_a_short_secret_is_masked(m, password):
    script = "echo is ${{ var.pwd }}. x${{ var.pwd }}y ${{ 'z' ~ var.pwd }} about"
    plan = m.preview(shell(script, id="a"), var={"pwd": password})
    assert str(password) not in str(plan.to_json()["changes"])
    m.bench.complete(plan)
    assert m.logged_lines("a") == ["is ******. ****** ****** about"]
    assert str(password) in m.output("a")["result"]
