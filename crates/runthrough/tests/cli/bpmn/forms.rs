//! Forms: their defaults, types and constraints.

use super::sketch::*;

fn asking(fields: &str) -> Sketch {
    process("start > t > w", &format!("<userTask id='t'>{}</userTask>", extend(fields)))
}

fn field(attributes: &str, constraint: &str) -> Sketch {
    let validation = format!("<x:validation><x:constraint {constraint}/></x:validation>");
    asking(&format!("<x:formData><x:formField id='f' {attributes}>{validation}</x:formField></x:formData>"))
}

#[test]
fn a_form_applies_its_defaults_types_and_constraints() {
    let fields = "<x:formData><x:formField id='days' type='long'><x:validation><x:constraint name='required'/>\
        <x:constraint name='max' config='30'/></x:validation></x:formField>\
        <x:formField id='paid' type='boolean' defaultValue='true'/></x:formData>";
    process("start > t > w", &format!("<userTask id='t'>{}</userTask>", extend(fields))).passes_on(
        CAMUNDA,
        "start: p
         complete: t, form: {}, rejected: required
         complete: t, form: {days: 31}, rejected: max
         complete: t, form: {days: 3}
         expect: {vars: {days: 3, paid: true}}",
    );
}

#[test]
fn a_form_property_writes_the_variable_that_it_names() {
    let properties = "<x:formProperty id='size' variable='shirt' type='enum' required='true'><x:value id='s'/><x:value id='m'/>\
        </x:formProperty><x:formProperty id='count' type='long' default='2'/>";
    process("start > t > w", &format!("<userTask id='t'>{}</userTask>", extend(properties))).passes_on(
        FLOWABLE,
        "start: p
         complete: t, form: {size: xl}, rejected: true
         complete: t, form: {size: m}
         expect: {vars: {shirt: m, count: 2, size: {$exists: false}}}",
    );
}

#[test]
fn max_is_the_first_number_that_is_too_large_and_takes_no_text() {
    field("type='long'", "name='max' config='30'").passes_on(
        CAMUNDA,
        "start: p
         complete: t, form: {f: 30}, rejected: max(30)
         complete: t, form: {f: '3'}, rejected: max(30)
         complete: t, form: {f: 29}",
    );
    field("type='string'", "name='maxlength' config='2'")
        .passes_on(CAMUNDA, "start: p \n complete: t, form: {f: 1}, rejected: true \n complete: t, form: {f: ab}");
}

#[test]
fn a_default_satisfies_a_required_field() {
    field("type='string' defaultValue='none'", "name='required'")
        .passes_on(CAMUNDA, "start: p \n complete: t, form: {} \n expect: {vars: {f: none}}");
}

#[test]
fn flowables_forms_carry_texts_unless_a_property_has_a_type() {
    asking("<x:formProperty id='plain'/><x:formProperty id='typed' type='long'/>").passes_on(
        FLOWABLE,
        "start: p \n complete: t, form: {plain: 1, typed: 2, extra: true} \n expect: {vars: {plain: '1', typed: 2, extra: 'true'}}",
    );
}

#[test]
fn a_type_or_handler_of_the_application_stops_the_scenario() {
    let steps = "start: p \n complete: t, form: {f: ann}";
    asking("<x:formProperty id='f' type='user'/>").run(FLOWABLE, steps).exits(1).says("the type `user`");
    process("start > t", "<userTask id='t' x:formHandlerClass='Mine'/>").run(CAMUNDA, steps).exits(1).says("`Mine`");
}
