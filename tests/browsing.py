"""For tests that use the `browser` fixture."""


def visit(browser, path, width, scheme="light"):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(path.as_uri())


def every(browser, selector, what):
    script = f"return [...document.querySelectorAll(arguments[0])].map(each => {what})"
    return browser.execute_script(script, selector)
