"""`stackview add`."""

from pathlib import Path


def test_add_starts_a_file_and_says_what_it_chose(cli):
    cli("add net -t shop.yaml --name front")
    cli("add OS::Neutron::Net -t shop.yaml --name back")
    said = cli("add subnet -t shop.yaml --set enable_dhcp=false").stdout
    assert "subnet.network is back, the nearest above; it could also be front." in said
    assert cli.json("add pool_member -t shop.yaml")["added"][-2:] == ["server", "pool_member"]
    cli("create shop -t shop.yaml --yes")
    assert cli.json("add Heat::Value -t shop.yaml")["missing"] == ["value.value"]
    assert not cli.json("validate -t shop.yaml", status=2)["valid"]


def test_add_keeps_the_encoding_and_a_refusal_changes_nothing(cli):
    file, text = Path("t.yaml"), "\ufeff# Mine é\r\n"
    file.write_bytes(text.encode("utf-16-le"))
    cli("add volume -t t.yaml")
    saved = file.read_bytes()
    assert saved.decode("utf-16-le").startswith(f"{text}heat_template_version: 2021-04-16\r\n")
    assert "did you mean" in cli("add OS::Nova::Sever -t t.yaml", status=2).stderr
    assert "is taken" in cli("add volume -t t.yaml --name volume", status=2).stderr
    assert file.read_bytes() == saved
    file.write_text("heat_template_version: 2021-04-16\nresources: [\n")
    assert "t.yaml:" in cli("add volume -t t.yaml", status=2).stderr
