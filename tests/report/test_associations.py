from medbp.report.associations import Line


def test_a_long_name_in_the_forest_plot_keeps_its_unit():
    name = "Tumour size on ultrasound (mm)"
    assert Line(f"{name}, per 10", "size", name=name).shortened(36) == "Tumour size on ultrasound (…, per 10"
