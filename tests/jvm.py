"""Builds for Maven and Gradle that need no network, since Debian has their plug-ins and JUnit."""

from pathlib import Path

from support import require

DEBIAN_REPOSITORY = Path("/usr/share/maven-repo")
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
# Debian's Surefire waits ten seconds for each JVM that it forks.
MAVEN = f"mvn -q -o -DforkCount=0 -Dmaven.repo.local={DEBIAN_REPOSITORY} test"


def require_java(program):
    require(program)
    if not (DEBIAN_REPOSITORY / "org/junit/jupiter").exists():
        require("Debian's junit5")


def artifact(kind, group, name, extra=""):
    """The newest that Debian has."""
    versions = (DEBIAN_REPOSITORY / group.replace(".", "/") / name).iterdir()
    version = max(versions, key=lambda path: [part.zfill(9) for part in path.name.split(".")]).name
    ids = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    return f"<{kind}>{ids}{extra}</{kind}>"


def maven_settings(dependencies):
    """What a pom needs in order to compile and test."""
    plugins = "".join(
        artifact("plugin", "org.apache.maven.plugins", f"maven-{name}-plugin")
        for name in ("resources", "compiler", "surefire")
    )
    return f"""
        <properties><maven.compiler.source>11</maven.compiler.source>
          <maven.compiler.target>11</maven.compiler.target></properties>
        <dependencies>{dependencies}</dependencies><build><plugins>{plugins}</plugins></build>
    """


def source(module, name, body, source_set="main"):
    path = f"{module}/src/{source_set}/java/shop/{name}.java"
    return {path: f"package shop;\npublic class {name} {{\n  {body}\n}}\n"}


def checking(module, value, name=""):
    """A test, named after its module, that a value is 1."""
    test = f"@org.junit.Test public void {name or module}() throws Exception"
    body = f"{test} {{ org.junit.Assert.assertEquals(1, {value}); }}"
    return source(module, f"{(name or module).title()}Test", body, "test")


# `cart` needs `price`, which needs `rate`. `audit` uses a helper among the tests of `rate`, and
# `label` opens a file of `name` without depending on it. Nothing uses `demo`, which has no tests.
MODULES = ("rate", "price", "cart", "audit", "name", "label", "demo")
NAME_FILE = "name/src/main/resources/name.md"
_OF_ANOTHER_MODULE = f'System.getProperty("user.dir") + "/../{NAME_FILE}"'
SHOP = {
    "README.md": "A shop.",
    ".gitignore": "target\nbuild\n.gradle\n",
    "rate/src/main/resources/tax.txt": "1",
    NAME_FILE: "1",
    **source("rate", "Rate", "public static final int N = 1;"),
    **source("rate", "Samples", "public static int one() { return 1; }", "test"),
    **source("price", "Price", "public static final int N = Rate.N;"),
    **source("demo", "Demo", "int n = 1;"),
    **checking("rate", "Math.min(1, Rate.N)"),
    **checking("price", "getClass().getResourceAsStream(\"/tax.txt\").read() - '0'"),
    **checking("cart", "Price.N"),
    **checking("audit", "Samples.one()"),
    **checking("name", "1"),
    **checking("label", f"new java.io.FileReader({_OF_ANOTHER_MODULE}).read() - '0'"),
}


def pom(name, rest="", parent="shop"):
    ids = "<groupId>shop</groupId><artifactId>{}</artifactId><version>1</version>"
    inherited = f"<parent>{ids.format(parent)}</parent>" if parent else ""
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
        <modelVersion>4.0.0</modelVersion>{inherited}{ids.format(name)}{rest}</project>"""


def needing(name, extra=""):
    ids = f"<groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>"
    return f"<dependencies><dependency>{ids}{extra}</dependency></dependencies>"


def maven_shop():
    modules = "".join(f"<module>{name}</module>" for name in MODULES)
    settings = maven_settings(artifact("dependency", "junit", "junit"))
    always = "<activation><activeByDefault>true</activeByDefault></activation>"
    needs = {
        "price": needing("rate"),
        "cart": "<properties><cost>price</cost></properties>"
        f"<profiles><profile><id>all</id>{always}{needing('${cost}')}</profile></profiles>",
        "audit": needing("rate", "<type>test-jar</type><scope>test</scope>"),
    }
    top = f"<packaging>pom</packaging><modules>{modules}</modules>{settings}"
    poms = {f"{name}/pom.xml": pom(name, needs.get(name, "")) for name in MODULES}
    return SHOP | poms | {"pom.xml": pom("shop", top, parent="")}


def gradle_shop():
    build = """
        subprojects {
            apply plugin: 'java-library'
            dependencies {
                testImplementation files('/usr/share/java/junit4.jar')
                testImplementation files('/usr/share/java/hamcrest.jar')
            }
            test { failFast = true }
        }
        project(':price') { dependencies { api project(':rate') } }
        project(':cart') { dependencies { implementation project(':price') } }
        project(':audit') {
            dependencies { testImplementation project(':rate').sourceSets.test.output }
        }
    """
    settings = f"rootProject.name = 'shop'\ninclude {', '.join(map(repr, MODULES))}\n"
    return SHOP | {"build.gradle": build, "settings.gradle": settings}
