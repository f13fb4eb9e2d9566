//! Joins a page's modules into one script, since fourteen requests cost a crowd of visitors far more than one.
//! It knows only what the pages use: `import { a, b } from "…";`, and `export` before a function, class or constant.

/// `read` gives a module's text by its name among the pages. `None` if one is missing, or uses any other form.
pub fn bundle(entry: &str, read: &impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut script = String::from("const modules = {};\n");
    let body = link(entry, read, &mut Vec::new(), &mut script)?;
    Some(script + &body)
}

/// Adds to `script` each module that this one needs, and returns this one's text with its imports rewritten.
fn link(
    name: &str,
    read: &impl Fn(&str) -> Option<String>,
    added: &mut Vec<String>,
    script: &mut String,
) -> Option<String> {
    let text = format!("\n{}", read(name)?);
    let mut statements = text.split("\nimport ");
    let mut linked = statements.next()?.to_owned();
    for statement in statements {
        let (names, rest) = statement.split_once(" from \"").filter(|(names, _)| names.starts_with('{'))?;
        let (path, rest) = rest.split_once("\";")?;
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let module = path
            .strip_prefix("../")
            .map(Into::into)
            .or(path.strip_prefix("./").map(|file| format!("{folder}/{file}")))?;
        if !added.contains(&module) {
            added.push(module.clone());
            let body = link(&module, read, added, script)?;
            let exports = body.split("\nexport ").skip(1).map(exported).collect::<Option<Vec<_>>>()?.join(", ");
            let body = body.replace("\nexport ", "\n");
            *script += &format!("modules[{module:?}] = (() => {{{body}\nreturn {{ {exports} }};\n}})();\n");
        }
        linked += &format!("\nconst {} = modules[{module:?}];{rest}", names.replace(" as ", ": "));
    }
    Some(linked)
}

fn exported(declaration: &str) -> Option<&str> {
    let rest =
        ["async function ", "function ", "class ", "const "].iter().find_map(|kind| declaration.strip_prefix(kind))?;
    rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundled(shared: &str) -> Option<String> {
        let read = |name: &str| match name {
            "page/main.js" => Some("import { a } from \"./a.js\";\nimport { b as c } from \"../b.js\";\na(c);".into()),
            "page/a.js" => Some("import {\n  b,\n} from \"../b.js\";\nexport async function a() {}".into()),
            _ => Some(shared.into()),
        };
        bundle("page/main.js", &read)
    }

    #[test]
    fn each_module_comes_once_and_before_those_that_need_it() {
        let expected = r#"const modules = {};
            modules["b.js"] = (() => { const b = 1; return { b }; })();
            modules["page/a.js"] = (() => { const { b, } = modules["b.js"]; async function a() {} return { a }; })();
            const { a } = modules["page/a.js"]; const { b: c } = modules["b.js"]; a(c);"#;
        assert!(bundled("export const b = 1;").unwrap().split_whitespace().eq(expected.split_whitespace()));
    }

    #[test]
    fn a_form_that_it_does_not_know_gives_no_script() {
        for shared in ["export default 1;", "export let b = 1;", "import b from \"./c.js\";"] {
            assert_eq!(bundled(shared), None, "{shared}");
        }
    }
}
