//! Pure: holds what one call did to what the assignment wants.

use serde_json::Value as Json;

use super::call::{Call, Right, variables_of};
use super::driver::Record;
use super::values::{as_arguments, as_python, from_json, is_same, loosened, to_json};
use crate::assignment::{Assignment, Expr};
use crate::base::error::Result;
use crate::base::language::{Text, text};
use crate::evidence::CallFault;
use crate::reply::Comparison;

pub struct FailedCall<'a> {
    pub call: Call<'a>,
    pub wanted: Text,
    pub fault: CallFault,
    /// What it returned, as text.
    pub result: Option<String>,
}

impl FailedCall<'_> {
    /// A right value of the wrong type plays rightly, so it explains no other failure.
    pub fn is_only_the_type(&self) -> bool {
        matches!(self.fault, CallFault::Returned { wrong_type: true, .. })
    }

    pub fn is_in_doubt(&self) -> bool {
        matches!(self.fault, CallFault::TooLarge | CallFault::Left { is_in_doubt: true, .. })
    }

    /// A wrong type or a missing function is a mistake of its own: it neither excuses nor is excused.
    pub fn stands_alone(&self) -> bool {
        self.is_only_the_type() || self.is_in_doubt() || self.fault == CallFault::Missing(None)
    }
}

/// What the model did, or what the table's expressions give.
pub fn right_for(assignment: &Assignment, call: &Call) -> Result<Right> {
    if let Some(right) = &call.right {
        return Ok(right.clone());
    }
    let function = &assignment.functions[call.table];
    let variables = variables_of(function, call);
    let value_of = |expression: &Option<Expr>| {
        let value = expression.as_ref().map(|it| it.value(&variables)).transpose();
        value.map_err(|error| assignment.blame(error))
    };
    if function.raises.is_some() && value_of(&function.raises_when)?.is_none_or(|it| it.is_true()) {
        return Ok(Right { raises: true, ..Right::default() });
    }
    let given = |value: Option<minijinja::Value>| value.filter(|value| !value.is_none());
    Ok(Right {
        returns: value_of(&function.returns)?.map(|value| to_json(&value)),
        prints: given(value_of(&function.prints)?).map(|value| value.to_string()),
        leaves: given(value_of(&function.leaves)?).map(|value| to_json(&value)),
        ..Right::default()
    })
}

pub fn judge<'a>(
    assignment: &Assignment,
    call: &Call<'a>,
    right: &Right,
    record: Record,
) -> Result<Option<FailedCall<'a>>> {
    let function = &assignment.functions[call.table];
    let (variables, tolerance) =
        (variables_of(function, call), function.tolerance.or(assignment.tolerance));
    let exception = function.raises.as_deref().filter(|_| right.raises);
    // A condition that cannot even be worked out for what was returned does not hold.
    let is_right = |value: &Json| match &function.accepts {
        Some(accepts) => {
            accepts.holds(&variables.clone().with("returned", from_json(value))).unwrap_or(false)
        }
        None => right.returns.as_ref().is_none_or(|right| is_same(right, value, tolerance)),
    };
    let failure = |wanted: Text, fault, result| {
        Ok(Some(FailedCall { call: call.clone(), wanted, fault, result }))
    };
    let mut result = None;
    let fault = match record {
        Record::Returned { shown, .. } if exception.is_some() => CallFault::DidNotRaise { shown },
        Record::Returned { value, shown, type_name, asked, printed, left } => {
            if is_right(&value) && function.type_name.as_ref().is_none_or(|it| *it == type_name) {
                let comparison =
                    Comparison { compare: assignment.compare, tolerance, has_wildcards: false };
                let left = left.unwrap_or_else(|| call.arguments.clone());
                return match (&right.prints, &right.leaves) {
                    (Some(wanted), _)
                        if let Some(mismatch) = comparison.mismatch(wanted, &printed) =>
                    {
                        failure(Text::default(), CallFault::Printed(mismatch.into()), None)
                    }
                    (_, Some(wanted)) if !is_same(wanted, &left.clone().into(), tolerance) => {
                        let wanted =
                            wanted.as_array().map_or(as_python(wanted), |it| as_arguments(it));
                        let (shown, is_in_doubt) =
                            (as_arguments(&left), right.may_leave_them_as_they_are);
                        failure(wanted.into(), CallFault::Left { shown, is_in_doubt }, None)
                    }
                    _ => Ok(None),
                };
            }
            let loose = loosened(&value);
            let wrong_type =
                is_right(&loose) || right.returns.as_ref().is_some_and(|it| loosened(it) == loose);
            result = Some(loose.to_string());
            match call.feed {
                Some((replaced, _)) if asked == 0 && !value.is_null() => {
                    CallFault::NeverAsked { replaced: replaced.to_owned(), shown }
                }
                _ => CallFault::Returned {
                    shown,
                    type_name,
                    wrong_type,
                    printed: printed.chars().take(200).collect(),
                },
            }
        }
        Record::Raised { kinds, .. } if kinds.iter().any(|it| Some(it.as_str()) == exception) => {
            return Ok(None);
        }
        Record::Raised { error, line, .. } => CallFault::Raised { error, line },
        Record::AskedForInput => CallFault::AskedForInput,
        Record::TooLarge => CallFault::TooLarge,
        Record::Exited => CallFault::Exited,
        Record::Stopped(ending) => CallFault::Stopped(ending),
        _ => CallFault::Missing(None),
    };
    let wanted = match (exception, &function.wanted) {
        (Some(name), _) => text!("it raises {name}", "{name} 예외 발생"),
        (None, Some(wanted)) => assignment.say(wanted, &variables)?,
        (None, None) => right.returns.as_ref().map(as_python).unwrap_or_default().into(),
    };
    failure(wanted, fault, result)
}
